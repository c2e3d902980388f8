package com.example.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.SourceTable;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads part of a text file that an application only appends to. Values are in the order of the table's columns, hold no
 * commas, and are null where they are empty.
 *
 * <pre>
 * insert,orders,1,north,9.99
 * update,orders,1,south,9.99
 * delete,orders,1
 * commit,first-order
 * </pre>
 */
final class JournalFile implements AutoCloseable {
    /** One line. Its name is that of a table, or the id of a transaction. */
    record Entry(String verb, String name, List<String> fields) {
        boolean isCommit() {
            return verb.equals("commit");
        }

        /** Adds the change if it is of one of these tables. The store reads each text as its column's type. */
        void addTo(ChangeBatch batch, List<SourceTable> tables) {
            @Nullable
            Object[] values =
                    fields.stream().map(field -> field.isEmpty() ? null : field).toArray();
            for (SourceTable table : tables) {
                if (table.tableName().equals(name)) {
                    switch (verb) {
                        case "insert" -> batch.insert(table, values);
                        case "update" -> batch.update(table, values);
                        default -> batch.delete(table, values);
                    }
                }
            }
        }
    }

    private static final List<String> VERBS = List.of("insert", "update", "delete", "commit");

    private final InputStream in;
    private final long end;
    private long offset;

    JournalFile(Path file, long start, long end) throws IOException {
        if (Files.size(file) < start) {
            throw new IOException(file + " is shorter than what has been read of it");
        }
        this.in = new BufferedInputStream(Files.newInputStream(file));
        this.end = end;
        this.offset = start;
        in.skipNBytes(start);
    }

    /** The next entry, or null at the end. A line without its line feed is still being written. */
    @Nullable
    Entry next() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next; (next = in.read()) != '\n'; line.write(next)) {
            if (next < 0) {
                return null;
            }
        }
        if (offset >= end) {
            return null;
        }
        List<String> fields =
                Arrays.asList(line.toString(UTF_8).replace("\r", "").split(",", -1));
        if (fields.size() < 2 || !VERBS.contains(fields.get(0))) {
            throw new IOException("the line at byte " + offset + " of the journal is no entry");
        }
        offset += line.size() + 1;
        return new Entry(fields.get(0), fields.get(1), fields.subList(2, fields.size()));
    }

    /** Where the next entry starts. */
    long offset() {
        return offset;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
