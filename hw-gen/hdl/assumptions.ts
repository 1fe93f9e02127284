/** Turns each `assume` into an assertion. */
import type { Body } from './body.ts';
import { all, implies, isWithin } from './logic.ts';
import { formatRange } from './range.ts';
import { type Signal, nameOf } from './signal.ts';
import { type Statement, reads } from './statement.ts';

/** `conditions` say when the expression's value is used. */
function check(m: Body, owner: string, expression: Signal, conditions: readonly Signal[]): void {
  const { operation, operands, range } = expression;
  const [first, second, third] = operands as [Signal, Signal, Signal];
  if (operation.kind === 'mux') {
    check(m, owner, first, conditions);
    check(m, owner, second, [...conditions, first]);
    check(m, owner, third, [...conditions, first.not()]);
  } else if (operation.kind === 'assume') {
    const holds = implies(all(...conditions, second), isWithin(first, range));
    m.assert(`${owner}_in_range`, holds, `a value for ${owner} is outside ${formatRange(range)}`);
    check(m, owner, first, [...conditions, second]);
  } else {
    for (const operand of operands) check(m, owner, operand, conditions);
  }
}

function checkStatement(m: Body, statement: Statement): void {
  if (statement.kind === 'comment') return;
  const owner = 'name' in statement ? statement.name : nameOf(statement.net);
  const conditions = statement.kind === 'update' && statement.enable ? [statement.enable] : [];
  for (const value of reads(statement)) if (value) check(m, owner, value, conditions.includes(value) ? [] : conditions);
}

export function assertAssumptions(m: Body): void {
  for (const statement of m.circuit) checkStatement(m, statement);
  for (const [name, value] of m.outputs) check(m, name, value, []);
}
