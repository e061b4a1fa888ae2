import {
  create,
  type FactoryFunctionMap,
  isConstantNode,
  isFunctionNode,
  isOperatorNode,
  isParenthesisNode,
  isSymbolNode,
  type MathNode,
  parseDependencies,
} from 'mathjs/number';

const SIGNIFICANT_DIGITS = 15;
const LARGEST_FACTORIAL = 170;
// To tell a remainder from a percentage, mathjs parses what follows a % twice, which doubles the work at each level of
// nesting. So it is left only those that no operand can follow, and the remainder in "5% % 2", which it reads once.
const REMAINDER_SIGN = /(?<!%\s*)%(?!\s*(?:[*/^%!),;]|$))/g;
// Taken out first, since a % inside one would hide the remainder after it.
const COMMENT = /#[^\n]*/g;

// mathjs only parses. The tree is walked here, over plain numbers, so no expression can run code or take long.
const math = create({ parseDependencies } as FactoryFunctionMap);

type Operation = [fewest: number, most: number, apply: (...values: number[]) => number];

const one = (apply: (x: number) => number): Operation => [1, 1, apply];
const two = (apply: (x: number, y: number) => number): Operation => [2, 2, apply];
const many = (apply: (...values: number[]) => number): Operation => [1, Infinity, apply];
const sum = (...values: number[]): number => values.reduce((total, value) => total + value, 0);
const tidy = (value: number): number => Number(value.toPrecision(SIGNIFICANT_DIGITS));

const FROM_MATH = [
  'abs',
  'ceil',
  'floor',
  'trunc',
  'sign',
  'sqrt',
  'cbrt',
  'exp',
  'log2',
  'log10',
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
] as const;
const CONSTANTS = new Map(Object.entries({ pi: Math.PI, PI: Math.PI, e: Math.E, E: Math.E }));
const OPERATIONS = new Map<string, Operation>([
  ...FROM_MATH.map((name): [string, Operation] => [name, one((x) => Math[name](x))]),
  ...Object.entries<Operation>({
    add: two((x, y) => x + y),
    subtract: two((x, y) => x - y),
    multiply: two((x, y) => x * y),
    divide: two((x, y) => x / y),
    mod: two(remainder),
    pow: two(Math.pow),
    unaryMinus: one((x) => -x),
    unaryPlus: one((x) => x),
    factorial: one(factorial),
    ln: one(Math.log),
    log: [1, 2, (x, base = Math.E): number => Math.log(x) / Math.log(base)],
    round: [
      1,
      2,
      (x, digits = 0): number => (Math.sign(x) * Math.round(tidy(Math.abs(x) * 10 ** digits))) / 10 ** digits,
    ],
    min: many(Math.min),
    max: many(Math.max),
    sum: many(sum),
    mean: many((...values) => sum(...values) / values.length),
  }),
]);

/** The bare number, to 15 significant digits. */
export function calculate(expression: string): string {
  // Inside a function's parentheses "1,000" would be read as two arguments.
  if (/\d,\d{3}(?!\d)/.test(expression))
    throw new Error('write numbers without thousands separators, and put a space after a comma between arguments');
  const plain = expression.replaceAll('**', '^').replaceAll('×', '*').replaceAll('÷', '/').replaceAll('−', '-');
  return String(tidy(evaluate(math.parse(plain.replace(COMMENT, '').replace(REMAINDER_SIGN, ' mod ')))));
}

function evaluate(node: MathNode): number {
  const value = valueOf(node);
  if (!Number.isFinite(value)) throw new Error('the result is not a finite number');
  return value;
}

function valueOf(node: MathNode): number {
  if (isParenthesisNode(node)) return evaluate(node.content);
  if (isConstantNode(node) && typeof node.value === 'number') return node.value;
  if (isOperatorNode(node)) return apply(node.fn, node.args);
  if (isFunctionNode(node) && isSymbolNode(node.fn)) return apply(node.fn.name, node.args);
  const constant = isSymbolNode(node) ? CONSTANTS.get(node.name) : undefined;
  if (constant === undefined) throw new Error('only numbers, pi, e, operators and functions are allowed');
  return constant;
}

function apply(name: string, args: MathNode[]): number {
  const operation = OPERATIONS.get(name);
  if (!operation) throw new Error(`${name} is not supported`);
  const [fewest, most, compute] = operation;
  if (args.length < fewest || args.length > most) throw new Error(`${name} has the wrong number of arguments`);
  return compute(...args.map(evaluate));
}

function remainder(x: number, y: number): number {
  // A fraction such as 0.08 is not exact in binary, so its multiples would leave nearly all of it over.
  const isMultiple = !Number.isInteger(y) && Number.isInteger(tidy(x / y));
  return isMultiple ? 0 : ((x % y) + y) % y;
}

function factorial(n: number): number {
  if (!Number.isInteger(n) || n < 0 || n > LARGEST_FACTORIAL) return NaN;
  return n < 2 ? 1 : n * factorial(n - 1);
}
