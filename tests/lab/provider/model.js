// Decides what the "model" says next, and how fast.
// A prompt names its task as LABCANARY-name, and the script lists that task's steps.
'use strict';
const crypto = require('node:crypto');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

const WORDS = ('the a this that function test module value returns reads checks before after order total ' +
  'price stock change small next look first then file because should already missing call').split(' ');
// What each agent says when it wants the conversation summarised.
const COMPACTION = /create a detailed summary|CONTEXT CHECKPOINT|"compaction_trigger"|<state_snapshot>|anchored summary|summary for continuing/i;

const between = (low, high) => low + Math.random() * (high - low);
const newId = (prefix) => prefix + crypto.randomBytes(24).toString('hex');
const prose = (count) => Array.from({ length: count }, () => WORDS[crypto.randomInt(WORDS.length)] + ' ');

class Reply {
  constructor(speed, { words, call, tokens = 9000, label = {} }) {
    Object.assign(this, { speed, words, call, tokens, label, text: words.join('') });
  }

  think() {
    return sleep(1000 * this.speed.first_token * between(0.5, 1.5));
  }

  async *pieces() {
    for (let at = 0; at < this.words.length; at += 3) {
      yield this.words.slice(at, at + 3).join('');
      await sleep(3000 / this.speed.words_per_second * between(0.5, 1.5));
    }
  }

  async whole() {
    await this.think();
    await sleep(1000 * this.words.length / this.speed.words_per_second);
  }
}

class Model {
  constructor(script, folder) {
    Object.assign(this, { script, folder, taken: new Map(), overflowing: new Set() });
  }

  // `memory` lasts as long as a WebSocket, on which a request holds only what is new.
  reply(text, tools, memory, warmUp = false) {
    const task = memory.task ??= /LABCANARY-(\w+)/.exec(text)?.[1];
    if (tools.length) memory.tools = tools;
    const say = (reply) => new Reply(this.script.speed, reply);
    if (warmUp) return say({ words: [] });
    const steps = this.script.tasks[task];
    if (steps && this.overflowing.has(task) && COMPACTION.test(text)) {
      this.overflowing.delete(task);
      return say({ words: [`<summary><state_snapshot>The task is LABCANARY-${task} . `, ...prose(90), '</state_snapshot></summary>'], label: { task, compaction: true } });
    }
    const offered = (memory.tools ?? []).map(({ name }) => name);
    const forTitle = /"format":\s*\{[^{}]*"json_schema"/.test(text);
    // With its prompts on, a headless agent may offer no shell. A task with no tool call needs none.
    const canWork = offered.some((name) => steps?.length === 1 || this.script.shell_tools.includes(name));
    if (!steps || forTitle || !canWork)
      return say({ words: prose(Number(/Answer in (\d+) words/.exec(text)?.[1] ?? 4)) });

    const number = this.taken.get(task) ?? 0;
    this.taken.set(task, number + 1);
    if (!number) fs.writeFileSync(`${this.folder}/tools-${task}.json`, JSON.stringify(memory.tools, null, 1));
    const { call, tokens } = steps[number] ?? {};
    if (tokens) this.overflowing.add(task);
    const label = { task, step: number, last: number === steps.length - 1 };
    if (call && !offered.includes(call.name)) label.error = `the agent offers no tool ${call.name}`;
    if (call) call.namespace = memory.tools.find(({ name }) => name === call.name)?.namespace;
    return say({ words: prose(crypto.randomInt(4, 70)), call, tokens, label });
  }
}

module.exports = { Model, newId };
