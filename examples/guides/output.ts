import { say, testAgent } from 'agentcore/testing';
import config from './output.config.js';

const chat = await testAgent(config, 'classifier', { model: [say({ label: 'parcels' }), say({ label: 'delivery' })] });
const { output, requests } = await chat.send('My parcel is late.');
console.log(output, 'after', requests.length, 'replies');
