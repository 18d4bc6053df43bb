"""Drives `gin mcp` with the official Python SDK, in a committed copy of examples/blog."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

INDEX = Path("src/main/java/org/example/blog/Index.java")
SORT = "            Collections.sort(entries);\n"


def diff(new):
    return f"--- a/{INDEX}\n+++ b/{INDEX}\n@@ -16 +16 @@\n-            entries.add(title.trim());\n+{new}\n"


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["mcp", "--release=11"], env=dict(os.environ))
    phases = set()

    async def note(progress, total, message):
        phases.add(message)

    async with Client(server) as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments, progress_callback=note)
            assert not result.is_error and result.content[0].text, result
            job = result.structured_content.get("job")
            return await call("wait", job=job) if job else result.structured_content

        assert [tool.name for tool in (await client.list_tools()).tools] == ["hotspots", "diagnose", "judge", "wait"]
        method = (await call("hotspots"))["methods"][0]["method"]
        assert (await call("diagnose", method=method))["costlyLines"]
        assert "Index.java:16" in (await call("judge", diff=diff("entries.add(title.trim);")))["compileError"]
        assert (await call("judge", diff=diff("entries.add(title + 1);")))["verdict"] == "fails-tests"
        assert (await call("judge", diff=diff("entries.add(title.strip());")))["verdict"] == "differs"

        edited = INDEX.read_text().replace(SORT + "        }\n", "        }\n" + SORT[4:])
        INDEX.write_text(edited)
        judged = await call("judge")
        assert judged["methods"][0]["behaviour"]["verdict"] == "same" and judged["passingTests"] == 15, judged
        assert judged["methods"][0]["confirmation"]["figures"]["speedUp"]["estimate"] > 0, judged
        assert INDEX.read_text() == edited and "profiling the workload" in phases, phases


asyncio.run(main())
