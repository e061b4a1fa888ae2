import { testOpensWhole } from './opens-whole.js';

testOpensWhole(1, 1);
