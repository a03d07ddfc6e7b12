// Symbiote's SQL, for highlighting and completion. The server alone says what is valid.

import { SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

export const KEYWORDS = `all and as asc asof between by case create cross current day desc distinct
  else end exists filter following for from full group having hour ilike in inner insert interval
  into is join left like limit millisecond minute not on or order outer over partition preceding
  qualify range right row rows second select table then unbounded union using view watermark when
  where with`.split(/\s+/);

export const TYPES = `bigint boolean decimal double float int smallint string timestamp tinyint
  varchar`.split(/\s+/);

export const FUNCTIONS = `abs avg bsort cast ceil coalesce concat count date_trunc descriptor
  extract first_value floor greatest hop if json_value lag last_value lead least lower max median
  min nullif rank regexp_extract round row_number session stddev substring sum trim try_cast tumble
  upper`.split(/\s+/);

export const dialect = SQLDialect.define({
  keywords: KEYWORDS.join(" "),
  types: TYPES.join(" "),
  builtin: FUNCTIONS.join(" "),
  identifierQuotes: '"`',
});

export const highlighting: Extension = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.keyword, class: "sql-keyword" },
    { tag: tags.typeName, class: "sql-type" },
    { tag: tags.standard(tags.name), class: "sql-function" },
    { tag: tags.string, class: "sql-string" },
    { tag: [tags.number, tags.bool, tags.null], class: "sql-number" },
    { tag: tags.comment, class: "sql-comment" },
  ]),
);
