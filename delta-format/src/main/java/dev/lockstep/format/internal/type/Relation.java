package dev.lockstep.format.internal.type;

/** A table or a view: something that a query can read. */
public record Relation(RelationName name, Schema schema) {}
