package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.code.Site;
import java.util.List;
import java.util.Random;

/** Two numbers or two strings that were compared. Making one into the other takes the site's other way. */
public final class Operands {
    public final Object left;
    public final Object right;
    private final Site site;

    Operands(Object left, Object right, Site site) {
        this.left = left;
        this.right = right;
        this.site = site;
    }

    /** A switch compares its key with many labels, of which this chooses one that no input has had. */
    public Operands aimed(Random random) {
        List<Object> labels = site.unseenCases();
        return labels.isEmpty() ? this : new Operands(left, Lists.pick(labels, random), site);
    }

    /** Says whether their site has a way that no input has taken. */
    public boolean isOpen() {
        return site.isOpen();
    }
}
