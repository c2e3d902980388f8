/**
 * A JSON scanner that notes where values lie in a buffer, and decodes them only on demand. It is the hottest code of a run
 * on a file.
 */
@NullMarked
package dev.lockstep.debezium.json.internal.scan;

import org.jspecify.annotations.NullMarked;
