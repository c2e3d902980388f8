/** What SQL does with json and jsonb values, a value at a time. Imports only delta-format. */
@NullMarked
package dev.lockstep.expressions.internal.document;

import org.jspecify.annotations.NullMarked;
