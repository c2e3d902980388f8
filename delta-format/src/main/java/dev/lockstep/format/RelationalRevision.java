package dev.lockstep.format;

/**
 * A view's whole result at one version, already checked against its manifest. A large one is held in a temporary file, so
 * close it. It stays readable until then, whatever becomes of the view.
 */
public interface RelationalRevision extends AutoCloseable {
    Manifest manifest();

    Columns columns();

    /** The rows in key order, once for each copy. They can be gone through any number of times. */
    Iterable<Row> rows();

    @Override
    void close();
}
