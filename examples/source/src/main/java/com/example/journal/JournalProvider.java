package com.example.journal;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;
import java.nio.file.Path;

/** Gives {@code journal:} URLs their meaning. The file in META-INF/services names this class. */
public final class JournalProvider implements SourceProvider {
    @Override
    public UrlForm urlForm() {
        return UrlForm.of("journal", "journal:///path/to/file");
    }

    @Override
    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
        Path file = Path.of(url.path().orElseThrow(urlForm()::malformed));
        return context -> new JournalSource(file);
    }
}
