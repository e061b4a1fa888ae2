import { say, testWorkflow } from 'agentcore/testing';
import config from './workflow.config.js';

const workflow = await testWorkflow(config, 'welcome', { model: [say('Hello, Ann.')] });
console.log((await workflow.start({ name: 'Ann' })).status);
console.log((await workflow.decide({ approved: true })).output);
