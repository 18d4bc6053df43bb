package dev.ginrs.worker.behaviour.code;

/** An outcome that the check of one method has not seen, and that a comparison at the boundary must see for it. */
public final class Goal {
    final boolean isOriginal;
    final String owner;
    final String name;
    final String descriptor;
    final int position;
    final Site.Role role;
    final int outcome;
    /** It stands for code that runs, which other calls may well reach. */
    public final transient boolean isWay;

    Goal(boolean isOriginal, Site site, int position, int outcome) {
        Body body = site.statement.body;
        this.isOriginal = isOriginal;
        owner = body.owner.name;
        name = body.method.name;
        descriptor = body.method.desc;
        this.position = position;
        role = site.role;
        this.outcome = outcome;
        isWay = site.isWay(outcome);
    }
}
