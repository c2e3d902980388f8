package dev.lockstep.format.error;

/** The category of an error, which says what the user should do about it, and its exit status. */
public enum ErrorClass {
    BUG(1, "a bug in Lockstep"),
    REFUSED(2, "the call, the flow or the source's set-up is refused"),
    BAD_DATA(3, "bad data or a failed view"),
    UNAVAILABLE(4, "something is unavailable, and a retry may help");

    private final int exitStatus;
    private final String meaning;

    ErrorClass(int exitStatus, String meaning) {
        this.exitStatus = exitStatus;
        this.meaning = meaning;
    }

    public int exitStatus() {
        return exitStatus;
    }

    public String meaning() {
        return meaning;
    }
}
