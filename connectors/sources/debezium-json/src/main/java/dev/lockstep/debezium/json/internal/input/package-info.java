/** The bytes of a file or a stream that may still be growing, unpacked and in UTF-8. */
@NullMarked
package dev.lockstep.debezium.json.internal.input;

import org.jspecify.annotations.NullMarked;
