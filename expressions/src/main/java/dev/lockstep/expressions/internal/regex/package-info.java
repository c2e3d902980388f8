/**
 * PostgreSQL's regular expressions. Imports only the errors.
 *
 * <p>Java's libraries choose among matches as Perl does, by the order of alternatives, and PostgreSQL by their length.
 * So patterns are run here, as automata that never backtrack.
 */
@NullMarked
package dev.lockstep.expressions.internal.regex;

import org.jspecify.annotations.NullMarked;
