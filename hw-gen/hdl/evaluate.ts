/** The meaning of an expression, for proofs at generation time. */
import { spanning } from './range.ts';
import { HdlError, type Signal, netsOf } from './signal.ts';

const MAX_ENUMERATED_BITS = 16;

export function evaluate(expression: Signal, valueOf: (net: Signal) => bigint): bigint {
  const { operation, operands, width } = expression;
  const operand = (index: number): bigint => evaluate(operands[index]!, valueOf);
  switch (operation.kind) {
    case 'constant':
      return expression.range.min;
    case 'net':
      return valueOf(expression);
    case 'add':
      return operand(0) + operand(1);
    case 'subtract':
      return operand(0) - operand(1);
    case 'multiply':
      return operand(0) * operand(1);
    case 'and':
      return operand(0) & operand(1);
    case 'or':
      return operand(0) | operand(1);
    case 'xor':
      return operand(0) ^ operand(1);
    case 'invert':
      return operand(0) ^ expression.range.max;
    case 'equal':
      return BigInt(operand(0) === operand(1));
    case 'mux':
      return operand(operand(0) ? 1 : 2);
    case 'concat':
      return operands.reduce((high, field, i) => (high << BigInt(field.width)) + operand(i), 0n);
    case 'shiftRight':
      return operand(0) >> BigInt(operation.by);
    case 'wrap':
      return expression.signed ? BigInt.asIntN(width, operand(0)) : BigInt.asUintN(width, operand(0));
    case 'table':
      return operation.values[Number(operand(0))] ?? operation.values.at(-1)!;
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
  return expression.assume(spanning(results));
}
