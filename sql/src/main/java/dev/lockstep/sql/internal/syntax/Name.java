package dev.lockstep.sql.internal.syntax;

/** An identifier with its quoting and case folding undone. */
public record Name(String text, Location location) {
    @Override
    public String toString() {
        return '"' + text + '"';
    }
}
