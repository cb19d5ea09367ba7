import { hash } from "node:crypto";
import { faker } from "@faker-js/faker/locale/en";
import type { Json, JsonObject } from "../../language/json.ts";
import type { FakeField, FakeKind } from "../../language/steps/faker.ts";

/** Fixed, since dates that count back from today would differ tomorrow. */
const PERIOD = { from: "2020-01-01T00:00:00Z", to: "2026-01-01T00:00:00Z" };

const MAKERS: Record<FakeKind, (row: number) => Json> = {
  name: () => faker.person.fullName(),
  first_name: () => faker.person.firstName(),
  last_name: () => faker.person.lastName(),
  job_title: () => faker.person.jobTitle(),
  // This and `url` use the domains kept for examples, so that a later step reaches nobody.
  email: () => faker.internet.exampleEmail().toLowerCase(),
  url: () => `https://${faker.internet.domainWord()}.example.com/`,
  username: () => faker.internet.username(),
  phone: () => faker.phone.number({ style: "international" }),
  street: () => faker.location.streetAddress(),
  city: () => faker.location.city(),
  zip_code: () => faker.location.zipCode(),
  country: () => faker.location.country(),
  company: () => faker.company.name(),
  product: () => faker.commerce.productName(),
  currency: () => faker.finance.currencyCode(),
  iban: () => faker.finance.iban(),
  word: () => faker.word.noun(),
  sentence: () => faker.lorem.sentence(),
  paragraph: () => faker.lorem.paragraph(),
  date: () => faker.date.between(PERIOD).toISOString().slice(0, 10),
  datetime: () => faker.date.between(PERIOD).toISOString(),
  uuid: () => faker.string.uuid(),
  row_number: (row) => row + 1,
  integer: () => faker.number.int(1000),
  price: () => Number(faker.commerce.price()),
  boolean: () => faker.datatype.boolean(),
};

function valueFor(field: FakeField, row: number): Json {
  if (typeof field === "string") return MAKERS[field](row);
  if (Array.isArray(field)) return field[faker.number.int(field.length - 1)] ?? null;
  const { min, max, decimals } = field;
  return decimals
    ? faker.number.float({ min, max, fractionDigits: decimals })
    : faker.number.int({ min, max });
}

/** Synchronous, so that no other step draws from the one generator in between. */
export function fakeRows(fields: Record<string, FakeField>, count: number, seed: string): JsonObject[] {
  faker.seed([...hash("sha256", seed, "buffer")]);
  return Array.from({ length: count }, (_, row) =>
    Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, valueFor(field, row)])),
  );
}
