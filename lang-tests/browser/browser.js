// Makes a report and opens it in the Chromium on the PATH.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const toyc = process.env.TOYC ?? join(process.env.CARGO_TARGET_DIR ?? join(root, "target"), "debug/toyc");

export function launch() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error("chromium is not on the PATH");
  return chromium.launch({
    executablePath,
    // Chromium cannot start its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** `complaints` fills with every console message, script error, dialog and request of the page. */
export async function openReport(browser, { name = "main.toy", source, args, ...context }) {
  const folder = mkdtempSync(join(tmpdir(), "toyc-report-"));
  try {
    writeFileSync(join(folder, name), source);
    execFileSync(toyc, ["report", name, ...args, "-o", "page.html"], { cwd: folder, stdio: "pipe" });
    const address = pathToFileURL(join(folder, "page.html")).href;
    const page = await browser.newPage(context);
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url() === address || complaints.push(request.url()));
    await page.goto(address);
    return { page, complaints };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
