const SCRIPTS = ['start', 'kemforge', 'rtl:gen', 'rtl:verify', 'fpga:pnr'];

export function quoted(arg: string): string {
  return /^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`;
}

/** A command line that the user can paste into a shell, in the form in which they started this one. */
export function commandLine(args: readonly string[]): string {
  const inCheckout =
    process.env['npm_package_name'] === 'kemforge' && SCRIPTS.includes(process.env['npm_lifecycle_event'] ?? '');
  // A package that npx runs is not on the user's PATH.
  const installed = process.env['npm_lifecycle_event'] === 'npx' ? 'npx kemforge' : 'kemforge';
  return [inCheckout ? 'npm run kemforge --' : installed, ...args.map(quoted)].join(' ');
}
