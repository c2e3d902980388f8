package dev.lockstep.spi;

/** What the providers of sources and of sinks have in common: {@link Providers} finds them by their URLs' schemes. */
public interface ConnectorProvider {
    /** The URLs that it takes. */
    UrlForm urlForm();
}
