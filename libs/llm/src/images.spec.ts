import { afterEach, expect, test } from '@jest/globals';
import { answer, refuse } from '../test/replies.js';
import { closeRigs, startRig } from '../test/rig.js';

afterEach(closeRigs);

const image = (letter: string, length = 1000, type = 'png') => `data:image/${type};base64,${letter.repeat(length)}`;
const imagesIn = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (Array.isArray(content) ? content.slice(1) : []))
    .map((part) => part.image_url.url);
const conversation = (images: string[]): any[] =>
  images
    .flatMap((url) => [
      { role: 'user', content: 'Look.', images: [url] },
      { role: 'assistant', content: 'Yes.', calls: [] },
    ])
    .slice(0, -1);

const [SMALL, OTHER, HUGE, GIF, BROKEN] = [
  image('a'),
  image('b', 2000),
  image('c', 90_000),
  image('d', 500, 'gif'),
  image('e', 700),
];
const refusing = (status, message, isAtFault) => ({
  choose: (request) => (isAtFault(imagesIn(request)) ? refuse(status, { message }) : answer()),
});

test.each([
  ['is too large', refusing(400, 'image exceeds 5 MB maximum', (urls) => urls.includes(HUGE)), HUGE],
  ['is a GIF', refusing(400, 'invalid image input', (urls) => urls.includes(GIF)), GIF],
  ["can't be read", refusing(500, 'failed to process image', (urls) => urls.includes(BROKEN)), BROKEN],
  ['outweighs a whole request', refusing(413, 'Request Entity Too Large', (urls) => urls.join().length > 50_000), HUGE],
])(
  'only an image that %s is dropped, the model is told, and the next request does without it at once',
  async (_, server, culprit) => {
    const rig = await startRig();
    rig.play(server);
    const messages = conversation([OTHER, culprit, SMALL]);
    await rig.ask({ messages });
    expect(imagesIn(rig.requests.at(-1)!)).toEqual([OTHER, SMALL]);
    expect(rig.requests.at(-1)!.body.messages[2].content).toMatch(
      /^Look\.\n\n\[Image 1 of this message could not be shown/,
    );
    const before = rig.requests.length;
    await rig.ask({ messages });
    expect([rig.requests.length - before, rig.failures]).toEqual([1, []]);
    expect(rig.requests.at(-1)!.body).toEqual(rig.requests.at(-2)!.body);
  },
);

test('images that are too much together lose the oldest, which is still shown where it fits', async () => {
  const rig = await startRig();
  rig.play(refusing(413, 'Request exceeds the maximum size', (urls) => urls.length > 2));
  const images = ['a', 'b', 'c'].map((letter) => image(letter));
  await rig.ask({ messages: conversation(images) });
  await rig.ask({ messages: conversation(images.slice(0, 1)) });
  expect(rig.requests.map(imagesIn)).toEqual([images, images.slice(1), images.slice(0, 1)]);
});

test('two images at fault are both dropped', async () => {
  const rig = await startRig();
  rig.play(refusing(400, 'Image is too large', (urls) => urls.some((url) => url.length > 1500)));
  await rig.ask({ messages: conversation([HUGE, SMALL, OTHER]) });
  expect(imagesIn(rig.requests.at(-1)!)).toEqual([SMALL]);
});

test('a model without vision is asked once more, without any', async () => {
  const rig = await startRig();
  rig.play(refusing(400, 'This model does not support image input.', (urls) => urls.length));
  await rig.ask({ messages: conversation([SMALL, OTHER]) });
  expect(rig.requests.map(imagesIn)).toEqual([[SMALL, OTHER], []]);
});

test('a 413 about tokens is an overflow, and costs no image', async () => {
  const rig = await startRig();
  rig.play(refuse(413, { message: 'Request too large: 9000 tokens per minute.' }), answer());
  await rig.ask({ messages: conversation([SMALL]), shrink: () => true });
  expect([rig.failures[0]!.code, imagesIn(rig.requests[1]!)]).toEqual(['context_overflow', [SMALL]]);
});
