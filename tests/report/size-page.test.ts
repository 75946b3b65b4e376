import { pathToFileURL } from "node:url";
import test from "ava";
import { chromium } from "playwright-core";
import { sizePage } from "../../src/index.js";
import { scratchFile, toolPath } from "../support/tools.js";
import { objectOf } from "./size-programs.js";

const MARKUP = "</script><b id=injected>";

test("the page lists, searches, sorts and compares 10,000 symbols", async (t) => {
  const many = Object.fromEntries(Array.from({ length: 10_000 }, (_, at) => [`f${at}`, "bx lr"]));
  const [before, after] = ["", "add r8, r1, #3\n"].map((extra) =>
    objectOf({ ...many, [MARKUP]: "bx lr", big: `${extra}nop\nbx lr` }),
  );
  const browser = await chromium.launch({
    executablePath: toolPath("chromium"),
    args: ["--disable-gpu", "--disable-quic"],
  });
  t.teardown(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(pathToFileURL(scratchFile("size.html", sizePage([before, after]))).href);
  const names = () => page.locator("tbody button").allTextContents();

  await page.click("tbody button");
  t.regex(await page.textContent("dialog .up"), /^\+ +add/);
  await page.keyboard.press("Escape");
  await page.click(".tabs :text('Symbols')");
  await page.click(".tile[title^='big:']");
  t.regex(await page.textContent("dialog mark"), /wide: /);
  await page.keyboard.press("Escape");
  await page.click(".tile.bundle");
  t.regex(await page.textContent(".trail"), /smaller/);
  t.true((await page.locator("*").count()) < 2000, "few elements are in the document at once");
  await page.click("th :text('Symbol')");
  t.deepEqual((await names()).slice(0, 3), [MARKUP, "big", "f0"]);
  await page.keyboard.press("/");
  await page.keyboard.type("f9999");
  t.deepEqual(await names(), ["f9999"]);
  t.is(await page.locator("#injected").count(), 0);
  t.deepEqual(faults, []);
});
