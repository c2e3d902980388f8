package com.example.sqlite;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkProvider;
import java.nio.file.Path;

/** Lets a URL such as {@code sqlite:///var/app/views.db} name the sink. */
public final class SqliteProvider implements SinkProvider {
    @Override
    public UrlForm urlForm() {
        return UrlForm.of("SQLite", "sqlite:///path/to/file");
    }

    @Override
    public SinkConnector connector(ConnectorUrl url, ConnectorOptions options) {
        return new SqliteConnector(Path.of(url.path().orElseThrow(urlForm()::malformed)));
    }
}
