export const style = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f4f5f7, #0e1116); --card: light-dark(#fff, #171b22); --inset: light-dark(#f6f7f9, #10141a);
  --line: light-dark(#dde1e7, #2c333e); --text: light-dark(#1a1f29, #e4e8ee); --quiet: light-dark(#586273, #9ba6b6);
  --link: light-dark(#0b57c2, #7db4ff); --good: light-dark(#146c36, #63d189); --marked: light-dark(#fff8e6, #272315);
  --critical: light-dark(#b3172b, #ff8590); --high: light-dark(#ad4500, #ffa666); --medium: light-dark(#7d5f00, #e5c454);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
.critical { --tone: var(--critical) } .high { --tone: var(--high) } .medium { --tone: var(--medium) }
.low { --tone: var(--link) } .info { --tone: var(--quiet) }
* { box-sizing: border-box; margin: 0 }
[hidden] { display: none !important }
body {
  max-width: 72rem; margin: auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', sans-serif; overflow-wrap: anywhere;
}
a { color: var(--link) }
code, pre, time, .when, h3 { font-family: var(--mono); font-size: 13px }
small { display: block; font-size: 12.5px; font-weight: 400 }
small, .quiet, time, .when, dt, output, ::placeholder { color: var(--quiet) }
.good { color: var(--good) } .bad { color: var(--critical); font-weight: 600 }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
.brand { font-size: 17px; font-weight: 700 } .brand span, summary span { font-weight: 400; margin-left: .25rem }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -.01em; margin: .25rem 0 }
.coverage { margin-bottom: 1.25rem }

form { display: flex; flex-wrap: wrap; gap: .75rem; align-items: center }
fieldset { display: flex; flex-wrap: wrap; gap: .75rem; width: 100%; border: 0; padding: 0 }
.tile, input, select, button, .resource, .aside { background: var(--card); border: 1px solid var(--line); border-radius: 8px }
input, select, button { font: inherit; color: inherit; padding: .45rem .75rem; max-width: 100% }
input[type=search] { flex: 1 1 16rem }
output { min-width: 8rem; text-align: right }
.tile { flex: 1 1 6rem; padding: .6rem .9rem; cursor: pointer; text-transform: capitalize; color: var(--quiet) }
.tile b { display: block; font-size: 26px; line-height: 1.2 }
.tile input { float: right; margin-top: .4rem; accent-color: var(--tone) }
.tile:has(:checked) { color: var(--tone); box-shadow: inset 0 3px var(--tone) }
.tile:has(:disabled) { cursor: default; background: none } .tile :disabled { visibility: hidden }

.resource, .aside { margin-top: 1.5rem; overflow: hidden }
.resource { content-visibility: auto; contain-intrinsic-size: auto 50rem }
.resource > *, .aside > * { padding: 1rem 1.25rem } .resource > * + * { border-top: 1px solid var(--line) }
.resource header { display: flex; flex-wrap: wrap; gap: .25rem .75rem; align-items: center }
.resource header a { margin-left: auto; font-size: 13px }
.resource > header { background: var(--inset) } .resource > header p { font-size: 13px }
h2 { font-size: 19px } h2 code { font-size: 17px } h2 span + code { margin-left: .25rem; font-size: 15px; font-weight: 400 } h3 { font-size: 15px }
.tag { display: inline-block; margin: .35rem .35rem 0 0; padding: 0 .5rem; font-size: 12.5px; border: 1px solid var(--line); border-radius: 1rem }
.badge { padding: .1rem .5rem; border-radius: 4px; background: var(--tone); color: var(--card); font-size: 12px; font-weight: 700; text-transform: uppercase }
article header a { font-family: var(--mono); color: var(--quiet) }
article:target { box-shadow: inset 3px 0 var(--link) }
.lead { margin: .6rem 0 .9rem; font-size: 17px; font-weight: 500 }
dl { display: grid; grid-template-columns: 4rem minmax(0, 1fr); gap: .7rem .5rem; align-items: baseline }
dt { font-size: 12px; font-weight: 700; letter-spacing: .04em; text-transform: uppercase }
dd > * + * { margin-top: .35rem }
dd:has(.fact), .timeline { display: grid; grid-template-columns: max-content minmax(0, 1fr); column-gap: 1rem }
.fact, .timeline li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: baseline }
.code { display: flex; align-items: start; gap: 1rem; margin-bottom: .7rem; padding: .6rem .6rem .6rem .9rem; background: var(--inset); border: 1px solid var(--line); border-radius: 8px }
pre { flex: 1; padding: .15rem 0; white-space: pre-wrap }
button { flex: none; padding: .1rem .6rem; font-size: 13px; border-radius: 6px; cursor: pointer }

summary { font-weight: 600; cursor: pointer } .panel > :last-child { margin-top: .6rem }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 13.5px }
th, td { padding: .4rem .6rem; text-align: left; vertical-align: baseline } tbody tr { border-top: 1px solid var(--line) }
.rules th:last-child { width: 16% } .tunnels thead th:first-child { width: 24% }
.tunnels tbody th { font: 13px var(--mono) } .tunnels tr > :nth-child(even) { border-left: 1px solid var(--line) }
.concerned, .differs { background: var(--marked) }
.timeline { padding: 0 0 0 .35rem; list-style: none }
.timeline li { position: relative; padding: .3rem 0 .3rem 1.1rem; border-left: 2px solid var(--line) }
.timeline li::before { content: ''; position: absolute; left: -6px; top: .6rem; width: 10px; height: 10px; border-radius: 50%; background: var(--good) }
.timeline .failed::before { background: var(--quiet); border-radius: 2px }
.timeline .failed.concerned::before { background: var(--critical) } .failed.concerned code { color: var(--critical) }
ul { padding-left: 1.25rem }

@media (max-width: 44rem) {
  dl, dd:has(.fact), .timeline { grid-template-columns: minmax(0, 1fr) } dl { gap: .2rem } dd { margin-bottom: .5rem }
  .resource > *, .aside > * { padding: .75rem } th, td { padding: .3rem } .rules th:last-child { width: 26% }
  select { flex: 1 } .code { flex-wrap: wrap; gap: .4rem } pre { flex-basis: 100% }
}
@media (scripting: none), print { input, select, button, output { display: none } }
`;
