/** A source that follows a text file. Start at {@link com.example.journal.JournalSource}. */
@NullMarked
package com.example.journal;

import org.jspecify.annotations.NullMarked;
