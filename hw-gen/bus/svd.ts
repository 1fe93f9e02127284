/** The registers as a CMSIS-SVD file, for debuggers and for generators of register access code. */
import { htmlEscape } from 'escape-goat';
import { ADDRESS_BITS, type Code, type Field, type Register, WORD_BITS, numberOf } from './register-map.ts';

/** A tag, and its text or children. The schema fixes the order of the children. */
type Element = readonly [tag: string, content: string | number | readonly (Element | false)[]];

/** The schema demands an address, which only the integrator knows. */
const EXAMPLE_BASE = 0x4000_0000;

const hex = (value: number): string => `0x${value.toString(16).padStart(8, '0')}`;

function xml([tag, content]: Element, indent: string): string {
  if (typeof content !== 'object') return `${indent}<${tag}>${htmlEscape(String(content))}</${tag}>\n`;
  const children = content.map((child) => (child ? xml(child, `${indent}  `) : ''));
  return `${indent}<${tag}>\n${children.join('')}${indent}</${tag}>\n`;
}

function codeElement({ name, value, doc }: Code): Element {
  return [
    'enumeratedValue',
    [['name', name.toUpperCase().replaceAll('-', '_')], doc !== undefined && ['description', doc], ['value', value]],
  ];
}

function fieldElement({ name, doc, from, width, codes }: Field): Element {
  return [
    'field',
    [
      ['name', name],
      ['description', doc],
      ['bitOffset', from],
      ['bitWidth', width],
      codes !== undefined && ['enumeratedValues', codes.map(codeElement)],
    ],
  ];
}

function registerElement(register: Register): Element {
  const { name, doc, offset, readable, writable, fields } = register;
  // What the core reports just after reset depends on how far its erasing has come.
  const isVolatile = !writable && (fields.length === 0 || fields.some(({ value }) => value === undefined));
  return [
    'register',
    [
      ['name', name],
      ['description', doc],
      ['addressOffset', hex(offset)],
      ['access', readable && writable ? 'read-write' : readable ? 'read-only' : 'write-only'],
      ['resetValue', hex(numberOf(register))],
      ['resetMask', hex(isVolatile ? 0 : 2 ** WORD_BITS - 1)],
      // Without this, a debugger that shows the registers would take words of the output.
      name === 'DATA_OUT' && ['readAction', 'modifyExternal'],
      fields.length > 0 && ['fields', fields.map(fieldElement)],
    ],
  ];
}

export function svdFile(top: string, doc: string, registers: readonly Register[], origin: string): string {
  const version = registers.flatMap(({ fields }) => fields).find(({ name }) => name === 'VERSION')!.value!;
  const peripheral: Element = [
    'peripheral',
    [
      ['name', top.toUpperCase()],
      ['description', `${doc} Set baseAddress to the core's address in your system.`],
      ['baseAddress', hex(EXAMPLE_BASE)],
      [
        'addressBlock',
        [
          ['offset', 0],
          ['size', hex(2 ** ADDRESS_BITS)],
          ['usage', 'registers'],
        ],
      ],
      ['registers', registers.map(registerElement)],
    ],
  ];
  const device: Element[] = [
    ['name', top],
    ['version', version],
    // An XML comment cannot hold the dashes of a command's options.
    ['description', origin],
    ['addressUnitBits', 8],
    ['width', WORD_BITS],
    ['size', WORD_BITS],
    ['peripherals', [peripheral]],
  ];
  const body = device.map((element) => xml(element, '  ')).join('');
  return `<?xml version="1.0" encoding="utf-8"?>\n<device schemaVersion="1.3">\n${body}</device>\n`;
}
