import { testOpensWhole } from './opens-whole.js';

testOpensWhole(2, 10);
