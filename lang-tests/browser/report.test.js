import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, openReport } from "./browser.js";

const source = `function Add(a, b)
    if a = 0
        return b
    return Add(a - 1, b + 1)
end
function fib(n)
    if n <= 2 then return 1
    return fib(n - 1) + fib(n - 2)
end
`;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

function pageTest(title, options, check) {
  test(title, async () => {
    const { page, complaints } = await openReport(browser, { source, ...options });
    await check(page);
    assert.deepEqual(complaints, []);
    await page.close();
  });
}

const calls = (page, side) => page.locator(`#stack${side} b`).allTextContents();
const text = (page, selector) => page.locator(selector).textContent();
const currentLine = (page) => page.locator(".line.current").getAttribute("id");

pageTest("steps forward and back", { args: ["-e", "Add(3, 0)"] }, async (page) => {
  assert.deepEqual(await page.locator("#source mark").allTextContents(), ["Add(a - 1, b + 1)"]);
  assert.deepEqual(await calls(page, 1), ["Add(3, 0)"]);
  await page.click("#next");
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await calls(page, 0), ["Add(1, 2)"]);
  assert.deepEqual(await calls(page, 1), ["Add(3, 0)", "Add(2, 1)", "Add(1, 2)"]);
  assert.equal(await currentLine(page), "line4");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await calls(page, 1), ["Add(3, 0)", "Add(2, 1)"]);
  await page.keyboard.press("d");
  assert.deepEqual([await text(page, "#depth0"), await text(page, "#depth1")], ["1 frame", "4 frames"]);
  await page.click("#next");
  assert.equal(await currentLine(page), "line3");
  await page.click("#next");
  assert.deepEqual(await calls(page, 0), []);
  assert.equal((await calls(page, 1)).length, 3);
  await page.keyboard.press("End");
  assert.equal(await text(page, "#stack1"), "result: 3");
});

pageTest("scrubs, plays and follows the tree", { args: ["-e", "fib(4)"] }, async (page) => {
  await page.locator("#scrubber").fill("4");
  assert.deepEqual(await page.locator("#stack0 span").allTextContents(), ["_ + fib(2)", "1 + _", ""]);
  assert.match(await text(page, ".node.current"), /fib\(1\)/);
  await page.locator(".node.repeat").click();
  assert.deepEqual(await calls(page, 1), ["fib(4)", "fib(2)"]);
  await page.keyboard.press("Space");
  assert.equal(await text(page, "#play"), "Pause");
  await page.locator("#stack0", { hasText: "result: 3" }).waitFor();
  assert.equal(await text(page, "#play"), "Play");
});

pageTest("says what a long run leaves out", { args: ["-e", "Add(5000, 0)", "--max-depth=3000"] }, async (page) => {
  assert.match(await text(page, "#omissions"), /Of the 3,000 steps without TCO, 2,200 are left out/);
  await page.click("#deepest");
  assert.deepEqual(await calls(page, 0), ["Add(2001, 2999)"]);
  assert.equal(await text(page, "#depth1"), "3,000 frames");
  assert.match(await text(page, "#stack1 .hidden"), /2,988 more frames/);
  await page.evaluate(() => {
    const scrubber = document.getElementById("scrubber");
    for (let position = 0; position <= scrubber.max; position++) {
      scrubber.value = position;
      scrubber.dispatchEvent(new Event("input"));
    }
  });
  assert.deepEqual([await text(page, "#stack0"), await text(page, "#stack1")], ["result: 5000", "stack overflow"]);
});

const phone = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
pageTest("fits a phone, in either theme", { args: ["-e", "Add(n, 0)", "--sweep", "n=5..5000"], ...phone }, async (page) => {
  assert.match(await text(page, "#growth"), /constantlinear/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const redness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert.ok((await redness()) < 50);
  await page.keyboard.press("t");
  assert.ok((await redness()) > 200);
});

const markup = "</script><b id=x>'<!--";
const awkward = {
  name: `<b id=x>"'&.toy`,
  source: `# ${markup}\nfunction f(s)\n    print(s)\n    return "${markup}"\n`,
  args: ["-e", `f("${markup}")`],
};
pageTest("shows the program's text as text", awkward, async (page) => {
  await page.click("#next");
  assert.equal(await page.locator("#x").count(), 0);
  assert.ok((await text(page, "h1")).includes(awkward.name));
  for (const part of ["h1", "#line1", "#stack0", "#caption1", "#tree", ".code", "#output"]) {
    assert.ok((await text(page, part)).includes(markup), part);
  }
});

pageTest("copes with a run that makes no calls", { args: ["-e", "1 + 1"] }, async (page) => {
  await page.click("#play");
  assert.equal(await text(page, "#stack0"), "result: 2");
});
