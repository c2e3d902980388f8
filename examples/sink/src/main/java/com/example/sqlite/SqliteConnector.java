package com.example.sqlite;

import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.nio.file.Path;

/** An SQLite file as a destination. It is created if it is not there. */
public record SqliteConnector(Path file) implements SinkConnector {
    @Override
    public String name() {
        return "sqlite://" + file.toAbsolutePath().normalize();
    }

    @Override
    public Sink open(SinkContext context) {
        SqliteDatabase database = new SqliteDatabase(file);
        context.onAbort(database::close);
        try {
            return new SqliteSink(database);
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }
}
