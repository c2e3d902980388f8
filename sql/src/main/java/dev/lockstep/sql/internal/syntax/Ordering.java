package dev.lockstep.sql.internal.syntax;

/** One item of an ORDER BY. */
public record Ordering(Term term, boolean descending, boolean nullsFirst) {}
