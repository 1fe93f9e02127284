/** The meaning of an expression, for proofs at generation time. */
import { spanning } from './range.ts';
import { HdlError, type Signal, dataOperands, netsOf } from './signal.ts';

const MAX_ENUMERATED_BITS = 16;

export function evaluate(expression: Signal, valueOf: (net: Signal) => bigint): bigint {
  const { operation, operands, width } = expression;
  const values = dataOperands(expression).map((operand) => evaluate(operand, valueOf));
  const [first = 0n, second = 0n, third = 0n] = values;
  switch (operation.kind) {
    case 'constant':
      return expression.range.min;
    case 'net':
      return valueOf(expression);
    case 'add':
      return first + second;
    case 'subtract':
      return first - second;
    case 'multiply':
      return first * second;
    case 'and':
      return first & second;
    case 'or':
      return first | second;
    case 'xor':
      return first ^ second;
    case 'invert':
      return first ^ expression.range.max;
    case 'equal':
      return BigInt(first === second);
    case 'atMost':
      return BigInt(first <= second);
    case 'field':
      return BigInt.asUintN(width, first >> BigInt(operation.offset));
    case 'mux':
      return first ? second : third;
    case 'concat':
      return operands.reduce((high, field, i) => (high << BigInt(field.width)) + values[i]!, 0n);
    case 'shiftRight':
      return first >> BigInt(operation.by);
    case 'wrap':
    case 'assume':
      return expression.signed ? BigInt.asIntN(width, first) : BigInt.asUintN(width, first);
    case 'table':
      return operation.values[Number(first)] ?? operation.values.at(-1)!;
  }
}

/**
 * Gives a function of one net its exact range, by trying every value of that net.
 * Interval arithmetic alone cannot see that "add q if negative" is never negative.
 */
export function tighten(expression: Signal): Signal {
  const [net, ...others] = netsOf(expression);
  if (!net || others.length > 0 || net.width > MAX_ENUMERATED_BITS) {
    throw new HdlError(`tighten needs a function of one net of at most ${MAX_ENUMERATED_BITS} bits`);
  }
  const results: bigint[] = [];
  for (let value = net.range.min; value <= net.range.max; value++) results.push(evaluate(expression, () => value));
  return expression.reinterpret(spanning(results));
}
