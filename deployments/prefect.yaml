# The one definition of memtend's deployments: `memtend up` and `memtend deploy` read it too.
#
#   prefect work-pool create memtend --type process
#   MEMTEND_HOME=/srv/memtend prefect deploy --all
#
# A home's deployments share one name, by which the sweep finds the others. For a second home,
# change `name` below.

name: memtend

# Workers have memtend installed, so there is no code to fetch.
pull: []

definitions:
  name: &name memtend
  common: &common
    name: *name
    tags: [memtend]
    parameters:
      home: "{{ $MEMTEND_HOME }}"
    work_pool:
      name: memtend
      work_queue_name: *name

deployments:
  - <<: *common
    entrypoint: memtend.flows.sweep.sweep
    # The only schedule. What is due at each sweep is in the `[schedule]` settings.
    schedules:
      - slug: sweep
        interval: 600

  - <<: *common
    entrypoint: memtend.flows.curate.curate_corpus

  - <<: *common
    entrypoint: memtend.flows.consolidate.consolidate_corpus
    triggers:
      - type: event
        expect: [memtend.consolidation.due]
        match:
          memtend.deployment: *name
        for_each: [prefect.resource.id]
        parameters:
          corpus: "{{ event.resource.name }}"

  - <<: *common
    entrypoint: memtend.flows.forget.forget_corpus

  - <<: *common
    entrypoint: memtend.flows.erase.erase

  - <<: *common
    entrypoint: memtend.flows.verify.verify
