const SCRIPTS = ['start', 'kemforge', 'rtl:gen', 'rtl:verify', 'fpga:pnr'];

/** A command line that the user can paste into a shell, in the form in which they started this one. */
export function commandLine(args: readonly string[]): string {
  const inCheckout =
    process.env['npm_package_name'] === 'kemforge' && SCRIPTS.includes(process.env['npm_lifecycle_event'] ?? '');
  const quoted = args.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`));
  return [inCheckout ? 'npm run kemforge --' : 'kemforge', ...quoted].join(' ');
}
