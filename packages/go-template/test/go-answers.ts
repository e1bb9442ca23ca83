// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Go's replacement syntax
/** The answers are those of Go 1.26's text/template with sprig 3.3.0 and api-syncagent's three hash functions. */
export const data = {
  name: 'Orders DB',
  word: 'größe',
  size: 3,
  id: 9007199254740993n,
  ratio: 2.5,
  on: true,
  none: null,
  tags: ['b', 'a', '', 'b'],
  users: [{ name: 'ann' }, { name: 'bob' }],
  labels: { tier: 'gold', app: 'shop' },
  spec: { storage: { class: 'fast' } },
};

export const rendered = [
  ['a {{- " b " -}} c{{/* note */}} {{- /* trimmed */ -}} d', 'a b cd'],
  [
    '{{ .gone }} {{ .gone.deeper }} {{ .none }} {{ .labels }} {{ .users }} {{ .id }}',
    '<no value> <no value> <no value> map[app:shop tier:gold] [map[name:ann] map[name:bob]] 9007199254740993',
  ],
  [
    "{{ 1e6 }} {{ 1e21 }} {{ 0.00001 }} {{ 0x1f }} {{ 017 }} {{ 1_000 }} {{ 'a' }} {{ -2.50 }}",
    '1e+06 1e+21 1e-05 31 15 1000 97 -2.5',
  ],
  ['{{ "\\u00e9\\x41\\101\\t" }}{{ `\\n` }}', 'éAA\t\\n'],
  ['{{ if .gone }}1{{ else if eq .size 1 2 3 }}2{{ else }}3{{ end }}', '2'],
  ['{{ with .gone }}1{{ else with .spec.storage }}{{ .class }} {{ $.size }}{{ end }}', 'fast 3'],
  ['{{ range $key, $value := .labels }}{{ $key }}={{ $value }};{{ end }}', 'app=shop;tier=gold;'],
  [
    '{{ range $i, $tag := .tags }}{{ if eq $i 1 }}{{ continue }}{{ end }}{{ if not $tag }}{{ break }}{{ end }}{{ $tag }}{{ end }}',
    'b',
  ],
  ['{{ range 3 }}{{ . }}{{ end }}{{ range .gone }}x{{ else }}empty{{ end }}', '012empty'],
  ['{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ $x := 3 }}{{ end }}{{ $x }}', '2'],
  [
    '{{ define "n" }}<{{ .name }}>{{ end }}{{ range .users }}{{ template "n" . }}{{ end }}{{ block "b" 1 }}{{ . }}{{ end }}',
    '<ann><bob>1',
  ],
  [
    '{{ or "" 0 "x" (fail "no") }} {{ and 1 "" (fail "no") }}|{{ (index .users 1).name }} {{ index .labels "gone" }}',
    'x |bob <no value>',
  ],
  [
    '{{ lt 1 2 }} {{ le "a" "a" }} {{ gt .id 9007199254740992 }} {{ ge 1.5 2.5 }} {{ ne .gone "x" }} {{ eq .none nil }}',
    'true true true false true true',
  ],
  [
    '{{ len .word }} {{ len .tags }} {{ index .word 2 }} {{ .word | trunc 4 }} {{ .word | upper }}',
    '7 4 195 grö GRÖßE',
  ],
  ['{{ print 1 2 "a" 3 nil }}|{{ println "a" 1 }}', '1 2a3 <nil>|a 1\n'],
  [
    '{{ printf "%05d|%-4s|%x|%q|%v|%T|%%|%c|%U|%#o" -42 "ab" "hi" .word .tags .size 65 233 8 }}',
    '-0042|ab  |6869|"größe"|[b a  b]|int64|%|A|U+00E9|010',
  ],
  [
    '{{ printf "%.0f %.0f %.2f %8.3e %g %+.3g" 2.5 3.5 1.005 12345.678 1e-7 1234.5 }}',
    '2 4 1.00 1.235e+04 1e-07 +1.23e+03',
  ],
  [
    '{{ printf "%[2]s %[1]*[2]s %#v" 4 "a" .labels }} {{ printf "%d %s" "a" }} {{ printf "%s" "a" 1 }}',
    'a    a map[string]interface {}{"app":"shop", "tier":"gold"} %!d(string=a) %!s(MISSING) a%!(EXTRA int=1)',
  ],
  [
    '{{ html "<a href=\'x\'>&" }} {{ js "a<\'\\"\\n" }} {{ urlquery "a b/ö" }}',
    '&lt;a href=&#39;x&#39;&gt;&amp; a\\u003C\\\'\\"\\u000A a+b%2F%C3%B6',
  ],
  [
    '{{ trim " \\u00a0a\\n" }}|{{ trimAll "-_" "-_a-b_" }}|{{ trimPrefix "a" "aab" }}|{{ trimSuffix "b" "abb" }}|{{ nospace "a b\\tc" }}',
    'a|a-b|ab|ab|abc',
  ],
  [
    '{{ trunc -2 .name }}|{{ substr 1 4 .name }}|{{ abbrev 6 .name }}|{{ abbrevboth 5 10 "0123456789abcdef" }}|{{ initials .name }}',
    'DB|rde|Ord...|...5678...|OD',
  ],
  [
    '{{ title "a b-c d_e" }}|{{ untitle .name }}|{{ swapcase .name }}|{{ lower .name }}',
    'A B-C D_e|orders dB|oRDERS db|orders db',
  ],
  [
    '{{ snakecase "HTTPServer2Go http2xx" }} {{ kebabcase "myAPI_v2" }} {{ camelcase "http_server-ONE" }}',
    'http_server2_go_http_2xx my-api-v2 HttpServerOne',
  ],
  [
    '{{ repeat 2 "ab" }} {{ replace "" "-" "ab" }} {{ replace "a" "$&" "aba" }}{{ nindent 2 "a\\nb" }}',
    'abab -a-b- $&b$&\n  a\n  b',
  ],
  [
    '{{ wrap 5 "aa bb cccccccc d" }}|{{ wrapWith 3 "/" "aaaa b" }}|{{ plural "one" "many" 2 }}',
    'aa bb\ncccccccc\nd|aaa/a b|many',
  ],
  [
    '{{ quote .name nil 1 }} {{ squote "a" }} {{ cat "a" nil 2 }} {{ contains "er" .name }} {{ hasPrefix "O" .name }} {{ hasSuffix "O" .name }}',
    '"Orders DB" "1" \'a\' a 2 true true false',
  ],
  [
    '{{ (split "/" "a/b")._1 }} {{ splitn "/" 2 "a/b/c" }} {{ splitList "" "aö" }} {{ join "," (list 1 nil "a") }} {{ sortAlpha .tags }}',
    'b map[_0:a _1:b/c] [a ö] 1,a [ a b b]',
  ],
  [
    '{{ first .tags }} {{ last .users }} {{ rest .tags }} {{ initial .tags }} {{ reverse .tags }} {{ compact .tags | uniq }}',
    'b map[name:bob] [a  b] [b a ] [b  a b] [b a]',
  ],
  [
    '{{ append .tags 1 }} {{ prepend .tags 1 }} {{ without .tags "b" }} {{ has "a" .tags }} {{ slice .tags 1 2 }} {{ chunk 3 .tags }} {{ concat .tags .tags | len }}',
    '[b a  b 1] [1 b a  b] [a ] true [a] [[b a ] [b]] 8',
  ],
  [
    '{{ dig "storage" "class" "x" .spec }} {{ dig "storage" "size" "1Gi" .spec }} {{ get .labels "gone" }}|{{ hasKey .gone "a" }}',
    'fast 1Gi |false',
  ],
  [
    '{{ pick .labels "app" }} {{ omit .labels "app" }} {{ pluck "app" .labels (dict "app" 1) }} {{ keys .labels | sortAlpha }} {{ unset (set (dict "a" 1) "b" 2) "a" }}',
    'map[app:shop] map[tier:gold] [shop 1] [app tier] map[b:2]',
  ],
  [
    '{{ merge (dict "a" 1 "e" "" "m" (dict "x" 1)) (dict "a" 2 "e" 2 "m" (dict "x" 2 "y" 2)) }} {{ mergeOverwrite (deepCopy .labels) (dict "app" "") }}',
    'map[a:1 e:2 m:map[x:1 y:2]] map[app: tier:gold]',
  ],
  [
    '{{ .gone | default "x" }} {{ default 1 0 }} {{ coalesce "" nil 2 }} {{ empty .tags }} {{ all 1 "" }} {{ any 1 "" }} {{ ternary "y" "n" .on }}',
    'x 1 2 false false true y',
  ],
  [
    '{{ typeOf .tags }} {{ kindOf .labels }} {{ kindIs "int64" .size }} {{ typeIs "float64" .ratio }} {{ deepEqual (list 1) (list 1) }} {{ deepEqual 3 .size }}',
    '[]interface {} map true true true false',
  ],
  [
    '{{ toJson (dict "b" "<" "a" .id) }} {{ toRawJson "<" }} {{ toPrettyJson (dict "a" (list 1 (list))) }} {{ (fromJson "{\\"a\\":1000000}").a }} {{ fromJson "{" }}',
    '{"a":9007199254740993,"b":"\\u003c"} "<" {\n  "a": [\n    1,\n    []\n  ]\n} 1e+06 <no value>',
  ],
  [
    '{{ b64enc .word }} {{ b64dec "/w==" | b64enc }} {{ b32enc "abcd" }} {{ b32dec "MFRGGZA=" }} {{ adler32sum .name }}',
    'Z3LDtsOfZQ== /w== MFRGGZA= abcd 279577366',
  ],
  [
    '{{ sha1sum .word }} {{ sha256sum .word }} {{ sha512sum "" | trunc 16 }}',
    '93c6a3acf1b4a1beba25d8a45a3ccd719721538b d353a2671b67afff0941ae456e5c76e9394bd6579774ae7542a6185fb9843384 cf83e1357eefb8bd',
  ],
  [
    '{{ sha3sum .name }} {{ .name | sha3short }} {{ sha3short .name 8 }} {{ shortHash .name }} {{ shortHash .labels }}',
    'd60e14ab385b5de039c662d2820622769c6d1167af4d716a64f343a522d27968 d60e14ab385b5de039c6 d60e14ab 20d7c5a0a27deecdc89f 1ed0a95a99531320f13d',
  ],
  [
    '{{ add .id 1 "2" }} {{ sub 1 3 }} {{ mul 2 2.9 }} {{ div -7 2 }} {{ mod -7 2 }} {{ max 1 "5" }} {{ min 1 -1 }} {{ add1 9223372036854775807 }}',
    '9007199254740996 -2 4 -3 -1 5 -1 -9223372036854775808',
  ],
  [
    '{{ addf 0.1 0.2 }} {{ subf 1 0.9 }} {{ mulf 1.1 1.1 }} {{ divf 2 3 }} {{ floor -1.5 }} {{ ceil 1.2 }} {{ round 1.2345 2 }} {{ maxf 1 1.5 }}',
    '0.3 0.1 1.21 0.6666666666666667 -2 2 1.23 1.5',
  ],
  [
    '{{ int "0x10" }} {{ int "1.0" }} {{ int "x" }} {{ atoi "010" }} {{ float64 "1e3" }} {{ toDecimal "0755" }} {{ until 3 }} {{ untilStep 6 0 -3 }} {{ seq 3 1 }}',
    '16 1 0 10 1000 493 [0 1 2] [6 3] 3 2 1',
  ],
  [
    '{{ regexReplaceAll "a(x*)b" "-ab-axxb-" "${1}W$1W$$" }} {{ regexReplaceAll "b*" "abc" "-" }} {{ regexReplaceAll `(?P<n>\\pL)` "ö1" `[$n\\1$&]` }}',
    '-W$-xxW$- -a-c- [ö\\1$&]1',
  ],
  [
    '{{ regexMatch `(?i)\\Aorders` .name }} {{ regexFind "[[:upper:]]{2}" .name }} {{ regexFindAll "." "aöb" 2 }} {{ regexSplit "," "a,b,c" 2 }} {{ regexReplaceAllLiteral "a" "a" "$0" }} {{ regexQuoteMeta "a.b" }}',
    'true DB [a ö] [a b,c] $0 a\\.b',
  ],
  [
    '{{ base "a/b/" }} {{ dir "a/b/c" }} {{ clean "a//b/../c/" }} {{ ext "a.tar.gz" }} {{ isAbs "/a" }}',
    'b a/b a/c .gz true',
  ],
];

export const refusedAtCompile = [
  '{{ .name',
  '{{ if .on }}',
  '{{ end }}',
  '{{ $y }}',
  '{{ break }}',
  '{{ "\\d" }}',
  '{{ 1 | 2 }}',
  '{{ .a-b }}',
  '{{ nosuch }}',
];

export const refusedAtRun = [
  '{{ .gone | upper }}',
  '{{ upper .size }}',
  '{{ .none.x }}',
  '{{ .name.x }}',
  '{{ eq .name 1 }}',
  '{{ eq .tags .tags }}',
  '{{ index .tags 4 }}',
  '{{ index .labels "gone" "x" }}',
  '{{ len .gone }}',
  '{{ div 1 0 }}',
  '{{ upper "a" "b" }}',
  '{{ range .name }}{{ end }}',
  '{{ template "gone" }}',
  '{{ .name | sha3short 8 }}',
  '{{ dig "name" "x" "" . }}',
];
