/**
 * What lies behind the public source SPI, and the extensions that only Lockstep's own sources use: rows that are already
 * encoded, a database's catalog and locale, and a snapshot to compare a store with.
 */
@NullMarked
package dev.lockstep.spi.internal.source;

import org.jspecify.annotations.NullMarked;
