package dev.lockstep.format.internal.type;

/** A named, typed column. It is {@code nullable} unless it is known never to hold null. */
public record Column(String name, Type type, boolean nullable) {}
