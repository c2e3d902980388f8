package dev.lockstep.format;

/**
 * Marks a revision that mends a view in place. It has no transaction, and its delta leads from the last published rows
 * to the right ones. It stands for a range of versions, and the view has a revision only for the last of them.
 *
 * @param cause why the published rows could no longer be trusted, for people
 *
 * @param lastVersion that of the revision itself
 */
public record Repair(String cause, long firstVersion, long lastVersion) {}
