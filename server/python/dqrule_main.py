"""Runs one probe or rule. It imports the rest late, so that an old Python can say that it is too old."""

import sys


def main() -> None:
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("dqrule needs Python 3.9 or later, and this is " + sys.version.split()[0] + ".")

    from dqrule_dataset import Dataset, LastValues
    from dqrule_host import Host
    from dqrule_results import metrics_of, verdict_of
    from dqrule_script import call_process, describe_failure

    host = Host()
    job = host.receive()
    facts = job["dataset"]
    arguments = {"dataset": Dataset(host, facts), "partition_id": facts["date"]}
    try:
        if job["role"] == "probe":
            result: object = metrics_of(call_process(job, arguments))
        else:
            last_values = LastValues(host, facts["timezone"])
            result = verdict_of(call_process(job, {"last_values": last_values, **arguments}), job)
    except BaseException as error:
        host.tell("failed", **describe_failure(error, job))
    else:
        host.tell("returned", result=result)


if __name__ == "__main__":
    main()
