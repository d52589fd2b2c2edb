export const REPORT_STYLE = `
:root { color-scheme: light dark; --paper: #fff; --panel: #f6f8fa; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0;
  --failed: #cf222e; --passed: #1a7f37; --missed: #9a6700; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #0d1117; --panel: #151b23; --ink: #e6edf3; --faint: #9198a1; --rule: #3d444d;
    --failed: #ff7b72; --passed: #3fb950; --missed: #e3b341; }
}
body { max-width: 1280px; margin: 0 auto; padding: 16px 24px 48px; background: var(--paper); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; }
h1 { font-size: 22px; }
h2 { margin-top: 32px; font-size: 17px; }
h3 { font-size: 14px; }
p { margin: 6px 0; }
a { color: inherit; }
pre { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: var(--panel); white-space: pre-wrap;
  overflow-wrap: anywhere; font: 12px/1.45 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
.replay { user-select: all; }
.note { color: var(--faint); font-weight: 400; }
ol { padding-left: 20px; }
.finding { margin: 16px 0; padding: 4px 16px; border-left: 3px solid var(--failed); }
.finding.accepted { border-color: var(--rule); }
.summary { font-size: 15px; font-weight: 600; }
.grid { overflow-x: auto; }
table { border-collapse: collapse; font-size: 12px; }
th, td { padding: 4px 8px; border: 1px solid var(--rule); white-space: nowrap; text-align: left; }
.passed { color: var(--passed); }
.missed { color: var(--missed); }
.failed { color: var(--failed); font-weight: 600; background: color-mix(in srgb, var(--failed) 12%, transparent); }
details { padding: 6px 0; border-bottom: 1px solid var(--rule); }
summary { cursor: pointer; }
iframe { width: 100%; height: 70vh; border: 1px solid var(--rule); border-radius: 6px; }
`;
