package dev.lockstep.debezium.json;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Makes {@link EventFiles} the source of {@code file:} URLs. {@link java.util.ServiceLoader} finds it. */
public final class EventFileProvider implements SourceProvider {
    private static final UrlForm FORM = UrlForm.of("file", "file:///path/to/events.jsonl");

    /** For the service loader. */
    public EventFileProvider() {}

    @Override
    public UrlForm urlForm() {
        return FORM;
    }

    @Override
    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
        try {
            return EventFiles.source(Path.of(url.path().orElseThrow(FORM::malformed)), options);
        } catch (InvalidPathException e) {
            throw FORM.malformed();
        }
    }
}
