/** A sink that keeps every view in an SQLite file. Start at {@code SqliteSink}. */
@NullMarked
package com.example.sqlite;

import org.jspecify.annotations.NullMarked;
