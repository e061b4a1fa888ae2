// Made-up orders. Your own code, such as a database query, goes here.
export const ORDERS = new Map([
  ['A-1001', { item: 'Kettle', state: 'shipped' }],
  ['A-1002', { item: 'Tea towel', state: 'packed' }],
]);
