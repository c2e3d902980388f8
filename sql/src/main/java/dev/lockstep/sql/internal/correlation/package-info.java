/** Turns a plan that reads the rows around it into one that is computed for all of them at once. Imports plans, expressions and the folding of constants. */
@NullMarked
package dev.lockstep.sql.internal.correlation;

import org.jspecify.annotations.NullMarked;
