/** The answers are those of gjson 1.18 and sjson 1.2.5, as JSON. The written value is "NEW". */
export const document = {
  id: 9007199254740993n,
  labels: { 'a.b/c': 'x', tier: 'gold' },
  none: null,
  users: [{ age: 30, name: 'ann', roles: ['a', 'b'] }, { age: 7, name: 'bob', off: true }, { age: 41 }],
};

export const reads = [
  ['id', '9007199254740993'],
  ['none', 'null'],
  ['gone', undefined],
  ['users.1.name', '"bob"'],
  ['users.9', undefined],
  ['users.-1', undefined],
  ['users[0]', undefined],
  ['labels.a\\.b/c', '"x"'],
  ['lab*.t?er', '"gold"'],
  ['users.#', '3'],
  ['users.#.name', '["ann","bob"]'],
  ['users.#.roles.#', '[2]'],
  ['users.#.name|1', '"bob"'],
  ['users.#(name=="bob").age', '7'],
  ['users.#(age>10)#.age', '[30,41]'],
  ['users.#(name%"a*").name', '"ann"'],
  ['users.#(name!%"a*")#.name', '["bob"]'],
  ['users.#(off==~true)#.name', '["bob"]'],
  ['users.#(name==~null)#.age', '[41]'],
  ['users.#(roles.#(=="b")).name', '"ann"'],
  ['users.#(age>99)', undefined],
  ['users.#(age>99)#', '[]'],
  ['users.#(off)#|#', '1'],
  ['labels.@keys', '["a.b/c","tier"]'],
  ['labels|@values', '["x","gold"]'],
  ['users.#.age|@reverse', '[41,7,30]'],
  ['users.#.roles|@flatten', '["a","b"]'],
  ['[id,gone,none]', '[9007199254740993,null]'],
  ['{id,"n":users.#,"k":!"v"}', '{"id":9007199254740993,"n":3,"k":"v"}'],
  ['[labels,users.2].@join', '{"a.b/c":"x","tier":"gold","age":41}'],
  ['{"n":users.#.name}.@group', '[{"n":"ann"},{"n":"bob"}]'],
  ['@dig:name', '["ann","bob"]'],
  ['labels.@tostr', '"{\\"a.b/c\\":\\"x\\",\\"tier\\":\\"gold\\"}"'],
  ['labels.@tostr.@fromstr.tier', '"gold"'],
  ['constructor', undefined],
];

export const writes = [
  [
    'labels.tier',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"NEW"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'labels.n\\.m',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","n.m":"NEW","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'new.a.b',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"new":{"a":{"b":"NEW"}},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'new.2',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"new":[null,null,"NEW"],"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'new.:2',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"new":{"2":"NEW"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'new.-1',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"new":["NEW"],"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'users.-1',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41},"NEW"]}',
  ],
  [
    'users.4.name',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41},null,{"name":"NEW"}]}',
  ],
  [
    'none.a',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":{"a":"NEW"},"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'id.0',
    '{"id":["NEW"],"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'users.#.name',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"NEW","roles":["a","b"]},{"age":7,"name":"NEW","off":true},{"age":41}]}',
  ],
  [
    'users.#(age>10).age',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":"NEW","name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'users.#(age>10)#.age',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":"NEW","name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":"NEW"}]}',
  ],
  [
    'users.#(age>99).age',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'labels.t*',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"NEW"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  ['users.name', 'error'],
  [
    '__proto__.x',
    '{"__proto__":{"x":"NEW"},"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
];

export const deletions = [
  [
    'labels.a\\.b/c',
    '{"id":9007199254740993,"labels":{"tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'users.0',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'users.-1',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true}]}',
  ],
  [
    'users.0.roles.1',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'gone.x',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'users.9',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"none":null,"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  [
    'none',
    '{"id":9007199254740993,"labels":{"a.b/c":"x","tier":"gold"},"users":[{"age":30,"name":"ann","roles":["a","b"]},{"age":7,"name":"bob","off":true},{"age":41}]}',
  ],
  ['users.#.name', 'error'],
  ['users.#(age>10)', 'error'],
];
