/**
 * Decodes row images to the store's rows, from each form that Debezium's settings and releases give a value. {@code
 * RowDecoder} is the way in.
 */
@NullMarked
package dev.lockstep.debezium.json.internal.value;

import org.jspecify.annotations.NullMarked;
