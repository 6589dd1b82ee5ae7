// A description with the 96 methods of AnkiConnect's API v1, and each awkward form that its schemas take.
// A member is `name:type`, `name?:type` or `name:type=default`. `T[]` is a list, `T~` may be null,
// `a/b` is a choice, `!a` a constant, and `...T` brings in the members of T.

const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const SCALARS = {
  str: { type: 'string' },
  text: { type: 'string', minLength: 1 },
  bool: { type: 'boolean' },
  nat: { type: 'integer', minimum: 0 },
  share: { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  flag: { type: 'integer', minimum: 0, maximum: 7 },
  limit: { type: 'integer', minimum: 1, maximum: 1000 },
  base64: { type: 'string', contentEncoding: 'base64' },
  http: { type: 'string', pattern: '^https?://' },
  open: { type: 'object' },
  yes: { const: true },
};

function typeOf(text: string): object {
  if (text.endsWith('[]')) return { type: 'array', items: typeOf(text.slice(0, -2)) };
  if (text.endsWith('~')) return { anyOf: [typeOf(text.slice(0, -1)), { type: 'null' }] };
  if (text.startsWith('!')) return { const: text.slice(1) };
  return text.includes('/') ? { enum: text.split('/') } : (SCALARS[text] ?? ref(text));
}

const RECORDS = {
  Page: 'limit:limit=100 cursor?:text',
  Sort: 'column:text direction:ascending/descending',
  Command: 'method:text params?:open',
  Draft: 'noteType:Ref deck:Ref fields:Fields={} tags:text[]=[]',
  Note: 'noteType:Ref deck:Ref fields:Fields tags:text[]=[] duplicates?:Policy rejectEmptyQuestions:bool=true',
  Mapping: 'target:text source:text~',
  Answer: 'cardId:Id rating:Rating stateToken:text elapsedMs:nat=0',
  Field: 'name:text fontFamily:text="Arial" description:str="" sticky:bool=false',
  Template: 'name:text questionHtml:str answerHtml:str deck?:Ref~',
  Settings: 'newPerDay?:nat desiredRetention?:share leechAction?:suspend/tagOnly',
  Memory: 'difficulty:nat stabilityDays:nat',
  Skip: 'algorithm:md5/sha256 digest:text',
  Review: 'id:Id cardId:Id rating:Rating~ elapsedMs:nat',
};

function record(members = '') {
  const [properties, required] = [{}, [] as string[]];
  for (const member of members.replace(/\.\.\.(\w+)/g, (_, name) => RECORDS[name]).match(/\S+/g) ??
    []) {
    const [, name, optional, type, preset] = /^(\w+)(\?)?:([^=]+)(?:=(.+))?$/.exec(member)!;
    properties[name!] = { ...typeOf(type!), ...(preset && { default: JSON.parse(preset) }) };
    if (!optional && !preset) required.push(name!);
  }
  return { type: 'object', properties, required, additionalProperties: false };
}

const patch = (members: string) => ({ ...record(members.replaceAll(':', '?:')), minProperties: 1 });
const oneOf = (...forms: string[]) => ({ oneOf: forms.map((form) => record(form)) });
const has = (...required: string[]) => ({ required });

const TYPES = {
  ...Object.fromEntries(Object.entries(RECORDS).map(([name, members]) => [name, record(members)])),
  Id: { type: 'string', pattern: '^[1-9][0-9]{0,18}$', not: { pattern: '[^0-9]' } },
  Filename: { type: 'string', pattern: '^[^/\\\\\\x00]+$', not: { enum: ['.', '..'] } },
  Rating: typeOf('again/hard/good/easy'),
  Fields: { type: 'object', additionalProperties: SCALARS.str, propertyNames: SCALARS.text },
  Ref: oneOf('id:Id', 'name:text'),
  Source: oneOf('data:base64', 'path:text', 'url:http'),
  Policy: {
    ...record('allow:bool=false scope:collection/deck="collection" deck?:Ref'),
    allOf: [
      { if: { properties: { scope: { const: 'deck' } }, ...has('scope') }, then: has('deck') },
    ],
  },
  Edit: oneOf(
    ...['op:!addField field:Field index?:nat', 'op:!addTemplate template:Template index?:nat'],
    ...[
      'op:!updateField name:text patch:FieldPatch',
      'op:!updateTemplate name:text patch:TemplatePatch',
    ],
    ...['op:!moveField name:text index:nat', 'op:!moveTemplate name:text index:nat'],
    ...['op:!removeField name:text', 'op:!removeTemplate name:text'],
  ),
  PresetPatch: { ...ref('Settings'), minProperties: 1 },
  FieldPatch: patch('name:text description:str sticky:bool'),
  TemplatePatch: patch('name:text questionHtml:str deck:Ref~'),
  NotePatch: patch('fields:Fields tags:text[]'),
  TypePatch: patch('name:text css:str'),
  EditorPatch: patch('deck:Ref noteType:Ref fields:Fields tags:text[]'),
  CardPatch: patch('intervalDays:nat fsrsMemory:Memory~ customData:str'),
};

const either = (some: string, all: string, properties = {}) => ({
  oneOf: [
    { ...has(some), not: has(all) },
    { ...has(all), not: has(some), properties },
  ],
});
const ROOT_RULES = {
  'tags.replace': either('noteIds', 'allNotes', { allNotes: SCALARS.yes }),
  'noteTypes.replaceText': either('noteTypes', 'allNoteTypes', { allNoteTypes: SCALARS.yes }),
  'browser.select': either('cardIds', 'noteIds'),
  'application.navigate': {
    oneOf: [
      { properties: { view: typeOf('!deckBrowser') }, not: has('deck') },
      { properties: { view: typeOf('deckOverview/review') }, ...has('deck') },
    ],
  },
  'deckPresets.update': { anyOf: [has('name'), has('settings')] },
  'reviews.list': { not: has('cardIds', 'deck') },
  'reviews.getLatestId': { not: has('cardIds', 'deck') },
};

/** By effect. `*` marks an operation, and `@` a method that takes no session. */
const METHODS = {
  read: `
    api.describe@; operations.get@ operationId:text; profiles.list@; profiles.getActive@; collection.get
    notes.get id:Id; notes.getMany ids:Id[]; notes.search query:str sort?:Sort ...Page
    notes.validate note:Note; notes.validateMany notes:Note[]; notes.planConversion source:Ref target:Ref
    notes.findEmpty criterion:allFieldsEmpty/noCards/allQuestionsEmpty query:str="" ...Page; tags.list
    cards.get id:Id; cards.getMany ids:Id[]; cards.search query:str sort?:Sort ...Page; cards.render id:Id
    scheduling.get cardId:Id; scheduling.predict cardId:Id; scheduling.getQueue fetchLimit:limit=1
    scheduling.getDue cardId:Id includeLearnAhead:bool=false
    decks.list; decks.get deck:Ref; decks.getCounts deck:Ref includeChildren:bool=true
    deckPresets.list; deckPresets.get preset:Ref
    noteTypes.list; noteTypes.get noteType:Ref; noteTypes.getTemplateUsage noteType:Ref
    media.get filename:Filename; media.list pattern:Filename="*"; media.getDirectory
    reviews.list cardIds?:Id[] deck?:Ref afterId?:Id ...Page; reviews.getLatestId cardIds?:Id[] deck?:Ref
    statistics.getToday; statistics.getReviewDays; statistics.getSummary deck?:Ref; statistics.getHtml deck?:Ref
    browser.getSelection; reviewer.get`,
  write: `
    collection.checkIntegrity*; collection.undo*
    notes.create ...Note; notes.createMany notes:Note[] atomic:bool=false; notes.update id:Id patch:NotePatch
    notes.delete ids:Id[]; notes.convert ids:Id[] target:Ref fields:Mapping[] templates:Mapping[] planToken:text
    tags.add noteIds:Id[] tags:text[]; tags.remove noteIds:Id[] tags:text[]; tags.deleteUnused
    tags.replace from:text to:text noteIds?:Id[] allNotes:bool=false
    cards.move ids:Id[] deck:Ref; cards.setSuspended ids:Id[] suspended:bool; cards.setFlags ids:Id[] flag:flag
    scheduling.answer ...Answer; scheduling.answerMany answers:Answer[]; scheduling.reset cardIds:Id[] log:bool=true
    scheduling.setDueDate cardIds:Id[] days:text; scheduling.repositionNewCards cardIds:Id[] startingFrom:nat
    decks.create name:text; decks.update deck:Ref name:text; decks.delete decks:Ref[] deleteCards:yes
    deckPresets.create name:text cloneFrom?:Ref; deckPresets.update* preset:Ref name?:text settings?:PresetPatch
    deckPresets.assign* decks:Ref[] preset:Ref; deckPresets.delete* preset:Ref replacement?:Ref
    noteTypes.create name:text kind:normal/cloze="normal" fields:Field[] templates:Template[]
    noteTypes.update noteType:Ref patch:TypePatch; noteTypes.editStructure noteType:Ref edits:Edit[]
    noteTypes.replaceText find:text replace:str noteTypes?:Ref[] allNoteTypes:bool=false
    noteTypes.deleteUnused noteTypes:Ref[]; packages.import* path:text
    reviewer.answer* stateToken:text rating:Rating; application.importFile* path?:text`,
  advancedWrite:
    'advanced.cards.update cardId:Id patch:CardPatch; advanced.reviews.import* reviews:Review[]',
  media: `
    media.store* filename:Filename source:Source collision:rename/replace/error="rename" skipIfHash?:Skip
    media.delete filename:Filename`,
  filesystem: 'packages.export* deck:Ref path:text includeScheduling:bool=false',
  gui: `
    browser.open* query?:str sort?:Sort; browser.select* cardIds?:Id[] noteIds?:Id[]
    editors.openNote* noteId:Id; editors.openAdd* note?:Draft; editors.updateDraft* editorId:text patch:EditorPatch
    reviewer.startTimer stateToken:text; reviewer.showQuestion stateToken:text
    reviewer.showAnswer stateToken:text; reviewer.playAudio stateToken:text
    application.navigate* view:deckBrowser/deckOverview/review deck?:Ref`,
  refresh: 'collection.refresh target:windows/cachesAndWindows="windows"',
  lifecycle: `
    operations.cancel@ operationId:text; profiles.switch@* name:text; application.exit@
    collection.sync* includeMedia:bool=true`,
  permission: 'access.requestPermission@',
  batch: 'api.execute@* commands:Command[]',
};

/** `more` holds further methods with the effect `write`. */
export function fullDescription(more = '') {
  const [$defs, entries]: any[] = [structuredClone(TYPES), {}];
  for (const [effect, list] of [...Object.entries(METHODS), ['write', more]]) {
    for (const line of list!.match(/\w[^;\n]*/g) ?? []) {
      const [, name, marks, members] = /^([\w.]+)([@*]*)(.*)$/.exec(line)! as string[] as [
        string,
        string,
        string,
        string,
      ];
      const key = `${name.replaceAll('.', '_')}_Params`;
      $defs[key] = {
        ...record(marks.includes('@') ? members : `${members} session?:text`),
        ...ROOT_RULES[name],
      };
      const completion = marks.includes('*') ? 'operation' : 'completed';
      entries[name] = { params: ref(key), summary: `Does ${name}.`, notes: '', effect, completion };
    }
  }
  return {
    apiMajor: 1,
    ankiVersion: '26.08',
    schema: { $defs, 'x-methods': entries },
    methods: Object.keys(entries).map((name) => ({
      name,
      available: true,
      reason: null as string | null,
    })),
    limits: { maxRequestBytes: 2 ** 20 },
  };
}
