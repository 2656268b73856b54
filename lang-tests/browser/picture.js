// Takes the README's picture: `node lang-tests/browser/picture.js`.
import { join } from "node:path";
import { launch, openReport, root } from "./browser.js";

const source = `function Add(a, b)
    if a = 0
        return b
    return Add(a - 1, b + 1)
end
`;
const browser = await launch();
const viewport = { width: 960, height: 600 };
const { page } = await openReport(browser, { name: "add.toy", source, args: ["-e", "Add(4, 0)"], viewport });
await page.keyboard.press("d");
const stage = await page.locator(".stage").boundingBox();
const clip = { x: 0, y: 0, width: viewport.width, height: stage.y + stage.height + 8 };
await page.screenshot({ path: join(root, "docs/report.png"), clip, animations: "disabled" });
await browser.close();
