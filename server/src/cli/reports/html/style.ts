export const STYLE = `
:root { color-scheme: light dark; --text: #1f2328; --dim: #59636e; --page: #f6f8fa; --card: #fff; --line: #d1d9e0;
  --pass: #1a7f37; --warn: #9a6700; --fail: #cf222e; --error: #8250df; --no_data: #0969da; }
@media (prefers-color-scheme: dark) { :root { --text: #e6edf3; --dim: #9198a1; --page: #0d1117; --card: #151b23;
  --line: #3d444d; --pass: #3fb950; --warn: #d29922; --fail: #ff7b72; --error: #bc8cff; --no_data: #58a6ff; } }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 880px; margin: 0 auto; padding: 24px 16px 64px; }
h1 { margin: 0; font-size: 28px; color: var(--tone); }
h2 { margin: 32px 0 8px; font-size: 18px; }
p { margin: 4px 0; }
p, pre, summary, td { overflow-wrap: anywhere; }
pre, .message { white-space: pre-wrap; }
pre, code, .rows { font: 13px/1.5 ui-monospace, monospace; }
.dim, th, figcaption { color: var(--dim); font-size: 13px; }
.pass { --tone: var(--pass); } .warn { --tone: var(--warn); } .fail { --tone: var(--fail); }
.error { --tone: var(--error); } .no_data { --tone: var(--no_data); } .skipped, .baseline { --tone: var(--dim); }
.toned, .outcome { color: var(--tone); font-weight: 600; }
.outcome { display: inline-block; min-width: 64px; font-size: 12px; }
.box, details { background: var(--card); border: 1px solid var(--line); border-radius: 6px; }
.box { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 12px; text-align: left; vertical-align: baseline; }
tr + tr > td { border-top: 1px solid var(--line); }
.rows { margin: 8px 0; width: fit-content; max-width: 100%; } .rows td, .rows th { white-space: pre; padding: 3px 12px; }
.rows .number { text-align: right; } .rows .marked { font-weight: 700; color: var(--text); }
time { white-space: nowrap; }
details { margin: 6px 0; padding: 8px 12px; border-left: 4px solid var(--tone); }
summary { cursor: pointer; } summary .dim { margin-left: 8px; } details[open] > summary .brief { display: none; }
figure { margin: 8px 0 4px; } svg { display: block; width: 100%; }
svg text { fill: var(--dim); font-size: 11px; } svg circle { fill: var(--tone); }
.grid { stroke: var(--line); stroke-width: .5; }
.guide { fill: none; stroke: var(--tone); stroke-width: 1; opacity: .45; } .guide.baseline { stroke-dasharray: 3 3; }
.value { --tone: var(--text); fill: none; stroke: var(--tone); stroke-width: 1.25; }
.band { fill: var(--pass); fill-opacity: .12; }
.quiet { fill: var(--no_data); fill-opacity: .18; }
figcaption { text-align: center; }
.key::before { content: ""; display: inline-block; width: 16px; margin: 0 6px 4px 14px; border-top: 2px solid var(--tone); }
.key.baseline::before { border-top-style: dashed; }
.key.quiet::before { margin-bottom: -1px; border-top: 12px solid var(--no_data); opacity: .25; }
`;
