#let doc = json("document.json")
#let muted = rgb("#55606b")

#set document(title: doc.title)
#set page(
  paper: "a4",
  margin: (x: 17mm, y: 19mm),
  footer: context text(8pt, fill: muted)[#doc.title #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#set text(size: 10pt, lang: "en", region: "gb")
#set par(justify: true)
#show heading: set block(above: 1.6em, below: 0.9em)

// What each further column can have of the room that the first would otherwise take all of.
#let spare(part) = {
  let rows = part.rows.filter(row => type(row) != str)
  let needed = part.columns.enumerate().map(((x, name)) => {
    let longest = rows.map(row => row.cells.at(x).text).sorted(key: str.len).last()
    7pt + calc.max(..(longest, strong(name)).map(words => measure(text(8pt, words)).width))
  })
  calc.clamp((170mm - needed.sum()) / part.columns.len() / 1mm, 0, if part.columns.len() > 4 { 20 } else { 4 }) * 1mm
}

// A long heading of a narrow column, which still has room for its longest word.
#let wrapped(name) = context {
  box(width: calc.max(15mm, ..name.split().map(word => measure(word).width + 1pt)), name)
}

#let grid-of(part) = context {
  let width = part.columns.len()
  let cells = ()
  for (index, row) in part.rows.enumerate() {
    if type(row) == str {
      // A heading of the second level repeats on the next page, and is never left alone at the foot of one.
      cells.push(table.header(level: 2, table.cell(colspan: width, fill: rgb("#eef2f4"), align: left, strong(row))))
      continue
    }
    if row.starts_group {
      // The name spans its group's rows, which also keeps them on one page.
      let rest = part.rows.slice(index + 1) + ("",)
      let span = 1 + rest.position(next => type(next) == str or next.starts_group)
      cells.push(table.hline(stroke: 0.3pt + rgb("#cfd6db")))
      cells.push(table.cell(rowspan: span, breakable: span > 8, row.cells.first().text))
    }
    cells += row.cells.slice(1).map(cell => cell.text)
  }
  set text(size: 8pt, number-width: "tabular")
  set par(justify: false)
  let gap = if doc.spread_columns { spare(part) } else { 0mm }
  table(
    columns: (if width > 4 { 1fr } else { auto },) + (auto,) * (width - 1),
    align: (x, _) => if x < part.text_columns { left } else { right },
    stroke: none,
    inset: (x, _) => (left: 3.5pt + if x > 0 { gap } else { 0pt }, right: 3.5pt, y: 2.6pt),
    table.header(
      table.hline(stroke: 0.7pt),
      ..part.columns.map(name => table.cell(align: bottom, strong(if gap == 0mm and width > 6 and name.len() > 14 { wrapped(name) } else { name }))),
      table.hline(stroke: 0.5pt),
    ),
    ..cells,
    table.hline(stroke: 0.7pt),
  )
}

#text(19pt, weight: "bold", doc.title) \
#text(8.5pt, fill: muted, doc.subtitle)

#for part in doc.blocks {
  if part.kind == "heading" {
    heading(part.text)
  } else if part.kind == "paragraph" {
    par(part.text)
  } else if part.kind == "figure" {
    block(breakable: false, above: 1.4em)[
      #image(part.file, width: 100%, alt: part.caption)
      #text(9pt)[#strong(part.number + ".") #part.caption]
    ]
  } else {
    let whole = [
      #block(sticky: true, below: 0.7em, text(9pt)[#strong(part.number + ".") #part.title])
      #block(below: 0.6em, grid-of(part))
      #text(8pt, fill: muted, part.note)
    ]
    // Only a short table is kept on one page: a long one would run off the foot of it.
    context block(breakable: measure(whole, width: 176mm).height > 110mm, above: 1.6em, whole)
  }
}
