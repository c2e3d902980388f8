package dev.lockstep.sql.internal.key;

/** Something that has a value in each row. It is equal only to itself; {@link Dependencies} holds all that is known. */
final class Variable {}
