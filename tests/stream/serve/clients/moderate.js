// Makes the calls on standard input with OpenAI's client, and prints what came of each.
const fs = require("fs");
const OpenAI = require("openai");

const calls = JSON.parse(fs.readFileSync(0, "utf8")).map(({ key, ...request }) =>
  new OpenAI({ apiKey: key, baseURL: `${process.env.MODERATION_URL}/v1` }).moderations
    .create(request)
    .catch((error) => ({ name: error.constructor.name, code: error.code, param: error.param })),
);
Promise.all(calls).then((results) => console.log(JSON.stringify(results)));
