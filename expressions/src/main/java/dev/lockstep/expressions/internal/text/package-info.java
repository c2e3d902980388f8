/** PostgreSQL's operations on text, by code point. Imports the types, the errors and the classes of characters. */
@NullMarked
package dev.lockstep.expressions.internal.text;

import org.jspecify.annotations.NullMarked;
