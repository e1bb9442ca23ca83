/** The library has no cost limit, so calls that pay are put into the expression itself. */
import { CelScalar, type CelValue, celFunc, celList, isCelList, isCelMap, type parse } from '@bufbuild/cel';
import type { Meter } from '@kascade/go-template';

export type Expr = NonNullable<ReturnType<typeof parse>['expr']>;

const { DYN, INT } = CelScalar;
const STEPS_PER_NODE = 6;
/** The getters of a timestamp look up a time zone. */
const STEPS_PER_TIME_ZONE = 3000;
const COMPARISONS = ['_==_', '_!=_', '@in'];
const PARSERS = ['int', 'uint', 'double', 'bool', 'timestamp', 'duration'];
/** These hand their operands on without looking into them. */
const FREE = ['_&&_', '_||_', '!_', '_?_:_', '_[_]', '@not_strictly_false'];

export function childrenOf({ exprKind: { case: kind, value } }: Expr): Expr[] {
  const present = (...children: (Expr | undefined)[]) => children.filter((child) => child !== undefined);
  switch (kind) {
    case 'selectExpr':
      return present(value.operand);
    case 'callExpr':
      return present(value.target, ...value.args);
    case 'listExpr':
      return value.elements;
    case 'structExpr':
      return value.entries.flatMap(({ keyKind, value: item }) =>
        present(keyKind.case === 'mapKey' ? keyKind.value : undefined, item),
      );
    case 'comprehensionExpr':
      return present(value.iterRange, value.accuInit, value.loopCondition, value.loopStep, value.result);
    default:
      return [];
  }
}

const sizeOf = (expr: Expr): number => childrenOf(expr).reduce((sum, child) => sum + sizeOf(child), 1);

/** Turns `expr` into `name(expr, steps)`, in place. */
function wrap(expr: Expr | undefined, name: string, steps = 0): void {
  if (!expr) return;
  const constantKind = { case: 'int64Value', value: BigInt(steps) } as const;
  const amount: Expr = {
    ...expr,
    exprKind: { case: 'constExpr', value: { $typeName: 'cel.expr.Constant', constantKind } },
  };
  expr.exprKind = {
    case: 'callExpr',
    value: { $typeName: 'cel.expr.Expr.Call', function: name, args: [{ ...expr }, amount] },
  };
}

export function addPayments(expr: Expr, accumulator?: string): void {
  const { case: kind, value } = expr.exprKind;
  const children = childrenOf(expr);
  const turnSteps = kind === 'comprehensionExpr' ? STEPS_PER_NODE * sizeOf(value.loopStep ?? expr) : 0;
  for (const child of children) addPayments(child, kind === 'comprehensionExpr' ? value.accuVar : accumulator);

  if (kind === 'comprehensionExpr') {
    wrap(value.iterRange, '@payForItems');
    wrap(value.loopCondition, '@pay', turnSteps);
  }
  if (kind !== 'callExpr' || FREE.includes(value.function)) return;
  const first = children[0]?.exprKind;
  if (value.function === '_+_' && first?.case === 'identExpr' && first.value.name === accumulator) {
    if (children[1]?.exprKind.case === 'listExpr') value.function = '@collect';
    return;
  }
  for (const [index, child] of children.entries()) {
    if (value.function === '@in' && index === 1) wrap(child, '@payForSearch');
    else if (COMPARISONS.includes(value.function)) wrap(child, '@payForAll');
    else if (PARSERS.includes(value.function)) wrap(child, '@payForParsing');
    else if (value.function === '_+_') wrap(child, '@payForItems');
    else wrap(child, '@pay', value.function.startsWith('get') && index === 1 ? STEPS_PER_TIME_ZONE : 0);
  }
}

function payForAll(value: CelValue, meter: Meter): void {
  meter.spend(2);
  if (typeof value === 'string' || value instanceof Uint8Array) meter.spend(value.length / 16);
  if (!isCelList(value) && !isCelMap(value)) return;
  if (isCelMap(value)) meter.spend(16 + 8 * value.size);
  meter.nested(() => {
    for (const item of isCelList(value) ? value : Array.from(value).flat()) payForAll(item, meter);
  });
}

/** The functions that {@link addPayments} calls. Each gives back its first argument. */
export function paymentFunctions(currentMeter: () => Meter) {
  const payment = (name: string, pay: (value: CelValue, meter: Meter) => void) =>
    celFunc(name, [DYN, INT], DYN, (value, steps) => {
      const meter = currentMeter();
      meter.spend(2 + Number(steps));
      if (typeof value === 'string' || value instanceof Uint8Array) {
        meter.spendBytes(value.length);
        meter.spend(value.length / 16);
      }
      pay(value, meter);
      return value;
    });
  // `map` and `filter` add one item at a time, which must not copy the list each time.
  const collected = new WeakMap<object, CelValue[]>();
  return [
    payment('@pay', () => {}),
    payment('@payForAll', payForAll),
    payment('@payForSearch', (value, meter) => isCelList(value) && payForAll(value, meter)),
    payment('@payForItems', (value, meter) => meter.spend(isCelList(value) || isCelMap(value) ? value.size : 0)),
    payment('@payForParsing', (value, meter) => meter.spend(typeof value === 'string' ? 20 + 4 * value.length : 0)),
    celFunc('@collect', [DYN, DYN], DYN, (list, added) => {
      if (!isCelList(list) || !isCelList(added)) throw new Error('type mismatch: expected a list');
      const items = collected.get(list) ?? [...list];
      items.push(...added);
      const result = celList(items);
      collected.set(result, items);
      return result;
    }),
  ];
}
